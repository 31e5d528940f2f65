//! NumPy arrays as the library's buffers.
//!
//! The `numpy` crate's own borrows are tracked in a global table, which costs more than a small propagation. These
//! are not tracked: as with NumPy's functions, an array must be left alone while a call has it.

use std::{
    ffi::c_int,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    ptr::{NonNull, null_mut},
};

use numpy::{
    Element, PY_ARRAY_API, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods,
    npyffi::{self, NPY_ARRAY_CARRAY, NPY_ARRAY_CARRAY_RO, NPY_ARRAY_FORCECAST, NpyTypes},
};
use pyo3::{
    ffi::PyTypeObject,
    intern,
    prelude::*,
    types::{PyFloat, PyList, PyTuple},
};

use crate::{
    Object,
    error::{Failure, Result},
    model::Model,
    network::Network,
};

/// A contiguous, aligned array of `T`. Those that [`Array::read`] gives are only read.
pub struct Array<'py, T> {
    array: Bound<'py, PyUntypedArray>,
    len: usize,
    element: PhantomData<T>,
}

impl<'py, T: Element + Copy> Array<'py, T> {
    /// The object must be a contiguous, aligned array of `T`.
    #[inline]
    unsafe fn adopt(object: Object<'py>) -> Self {
        // SAFETY: the caller's promise.
        let array: Bound<PyUntypedArray> = unsafe { object.cast_into_unchecked() };
        Array { len: array.len(), array, element: PhantomData }
    }

    /// `class` must be `ndarray` or a subclass, and `data` null or enough memory that outlives the array.
    #[inline]
    unsafe fn create(
        py: Python<'py>,
        class: *mut PyTypeObject,
        shape: &[usize],
        data: *mut T,
    ) -> Result<Self> {
        let (axes, lengths) = (shape.len() as c_int, shape.as_ptr().cast_mut().cast());
        let flags = if data.is_null() { 0 } else { NPY_ARRAY_CARRAY };
        // SAFETY: the caller's promise. NumPy only reads the lengths, and refuses those that are too large.
        unsafe {
            let dtype = T::get_dtype(py).into_dtype_ptr();
            let (strides, source) = (null_mut(), null_mut());
            let array = PY_ARRAY_API.PyArray_NewFromDescr(
                py,
                class,
                dtype,
                axes,
                lengths,
                strides,
                data.cast(),
                flags,
                source,
            );
            Ok(Self::adopt(Bound::from_owned_ptr_or_err(py, array)?))
        }
    }

    /// An array for the library to fill.
    #[inline]
    pub fn empty(py: Python<'py>, shape: &[usize]) -> Result<Self> {
        // SAFETY: the class is `ndarray`.
        unsafe { Self::create(py, npyffi::get_type_object(py, NpyTypes::PyArray_Type), shape, null_mut()) }
    }

    pub fn copy_of(py: Python<'py>, values: &[T]) -> Result<Self> {
        Ok(Self::empty(py, &[values.len()])?.filled(values))
    }

    pub fn full(py: Python<'py>, shape: &[usize], value: T) -> Result<Self> {
        let mut array = Self::empty(py, shape)?;
        array.fill(value);
        Ok(array)
    }

    pub fn filled(mut self, values: &[T]) -> Self {
        self.copy_from_slice(values);
        self
    }

    /// Copies only what is not a contiguous array of `T` already.
    pub fn read(values: &Object<'py>) -> Result<Self> {
        let (py, flags) = (values.py(), NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST);
        // SAFETY: NumPy returns an array of this type and these flags, or an error.
        unsafe {
            let dtype = T::get_dtype(py).into_dtype_ptr();
            let array = PY_ARRAY_API.PyArray_FromAny(py, values.as_ptr(), dtype, 0, 0, flags, null_mut());
            Ok(Self::adopt(Bound::from_owned_ptr_or_err(py, array)?))
        }
    }

    pub fn shape(&self) -> &[usize] {
        self.array.shape()
    }

    #[inline]
    fn start(&self) -> *mut T {
        // SAFETY: the array is alive.
        let data = unsafe { (*fields(&self.array)).data.cast() };
        if self.len == 0 { NonNull::dangling().as_ptr() } else { data }
    }
}

impl<'py> Array<'py, f64> {
    /// The caller's array if the library can write straight into it, or a new one if there is none.
    #[inline]
    pub fn output(py: Python<'py>, out: Option<&Object<'py>>, shape: &[usize]) -> Result<Self> {
        let Some(out) = out else { return Self::empty(py, shape) };
        let suits = out.cast::<PyUntypedArray>().is_ok_and(|array| {
            // SAFETY: the array is alive.
            let flags = unsafe { (*fields(array)).flags };
            flags & NPY_ARRAY_CARRAY == NPY_ARRAY_CARRAY
                && array.shape() == shape
                && array.dtype().is_equiv_to(&f64::get_dtype(py))
        });
        if !suits {
            let shape = PyTuple::new(py, shape)?;
            return Err(Failure::invalid(format!(
                "out must be a writable, contiguous float64 array of shape {shape}"
            )));
        }
        // SAFETY: checked above.
        Ok(unsafe { Self::adopt(out.clone()) })
    }

    /// The caller's counts to add to, or zeros.
    pub fn counts(py: Python<'py>, given: Option<&Object<'py>>, len: usize) -> Result<Self> {
        let mut counts = Self::output(py, given, &[len])?;
        if given.is_none() {
            counts.fill(0.0);
        }
        Ok(counts)
    }

    /// As [`Self::output`], with an axis for each variable. A new array is a `Table`.
    pub fn table(
        py: Python<'py>,
        model: &Model,
        variables: &[usize],
        out: Option<&Object<'py>>,
    ) -> Result<Self> {
        match out {
            Some(_) => Self::output(py, out, &model.shape(variables)),
            // SAFETY: NumPy allocates.
            None => unsafe { Self::labelled(py, model, variables, null_mut()) },
        }
    }

    /// A `Table` that is a view of `whole`, from entry `start`.
    pub fn table_within(
        model: &Model,
        variables: &[usize],
        whole: &Object<'py>,
        start: usize,
    ) -> Result<Self> {
        let (py, whole) = (whole.py(), Self::read(whole)?);
        let part = &whole[start..][..model.shape(variables).iter().product()];
        // SAFETY: the part lies in `whole`, which the view keeps alive as its base, and is writable only if that is.
        unsafe {
            let table = Self::labelled(py, model, variables, whole.start().add(start))?;
            debug_assert_eq!(table.len(), part.len());
            (*fields(&table.array)).flags &= (*fields(&whole.array)).flags | !npyffi::NPY_ARRAY_WRITEABLE;
            if PY_ARRAY_API.PyArray_SetBaseObject(py, table.array.as_array_ptr(), whole.array.into_ptr()) < 0
            {
                return Err(PyErr::fetch(py).into());
            }
            Ok(table)
        }
    }

    /// `data` is as for [`Self::create`].
    unsafe fn labelled(py: Python<'py>, model: &Model, variables: &[usize], data: *mut f64) -> Result<Self> {
        let class = python!(py, "table", "Table").as_ptr().cast();
        // SAFETY: `Table` is a subclass of `ndarray`.
        let table = unsafe { Self::create(py, class, &model.shape(variables), data) }?;
        table.array.setattr(intern!(py, "_axes"), model.axes(py, variables)?)?;
        Ok(table)
    }

    /// Marks a `Table` as one of its last variable given the others.
    pub fn conditional(self) -> Result<Self> {
        self.array.setattr(intern!(self.array.py(), "_conditional"), true)?;
        Ok(self)
    }

    /// Numbers with an axis for each variable. Labels decide where each belongs. Without labels they may also be flat,
    /// or have a row for each configuration of all but the last variable.
    pub fn over(network: &std::sync::Arc<Model>, variables: &[usize], values: &Object<'py>) -> Result<Self> {
        let py = values.py();
        let array = if is_bare(values) {
            Self::read(values)?
        } else {
            let arguments = (values, network.axes(py, variables)?, Network::from(network.clone()));
            Self::read(&python!(py, "_labels", "arrange").call1(arguments)?)?
        };
        let shape = network.shape(variables);
        let len = shape.iter().try_fold(1usize, |len, &states| len.checked_mul(states));
        let fits = match *array.shape() {
            ref given if given == &shape[..] => true,
            [_] => true,
            [_, columns] => shape.last() == Some(&columns),
            _ => false,
        };
        if fits && len == Some(array.len()) { Ok(array) } else { Err(array.wrong_shape(&shape)) }
    }

    /// `len` numbers that stand for no variable's states, so that labels would mean nothing.
    pub fn flat(values: &Object<'py>, len: usize) -> Result<Self> {
        let array = if is_bare(values) {
            Self::read(values)?
        } else {
            Self::read(&python!(values.py(), "_labels", "unlabelled").call1((values,))?)?
        };
        if array.shape() == [len] { Ok(array) } else { Err(array.wrong_shape(&[len])) }
    }

    /// A weight for each row of a frame or an array.
    pub fn weights(values: &Object<'py>, rows: &Object<'py>, len: usize) -> Result<Self> {
        Self::flat(&python!(values.py(), "_labels", "by_row").call1((values, rows))?, len)
    }

    fn wrong_shape(&self, shape: &[usize]) -> Failure {
        Failure::invalid(format!("expected numbers of shape {shape:?}, not {:?}", self.shape()))
    }
}

#[inline]
fn fields(array: &Bound<PyUntypedArray>) -> *mut npyffi::PyArrayObject_fields {
    // SAFETY: a `Bound` shows that the thread is attached.
    unsafe { npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr()) }
}

/// Whether it is plain at a glance that these numbers carry no labels.
fn is_bare(values: &Object) -> bool {
    match values.cast_exact::<PyList>() {
        Ok(list) => list.get_item(0).is_ok_and(|first| first.is_exact_instance_of::<PyFloat>()),
        Err(_) => values.is_instance_of::<PyUntypedArray>(),
    }
}

impl<'py> Array<'py, u32> {
    /// Hands the cells to NumPy without a copy.
    pub fn owning(py: Python<'py>, cells: Vec<u32>, shape: [usize; 2]) -> Result<Self> {
        Self::read(
            &numpy::PyArray1::from_vec(py, cells)
                .call_method1(intern!(py, "reshape"), <(_, _)>::from(shape))?,
        )
    }

    /// A row of state numbers for each case, with -1 for no finding. Contiguous 32-bit integers are not copied.
    pub fn cases(values: &Object<'py>, columns: usize) -> Result<Self> {
        Self::read(&python!(values.py(), "_arrays", "cases").call1((values, columns))?)
    }
}

impl<'py> Array<'py, u8> {
    /// A truth value for each row of a frame or an array.
    pub fn flags(values: &Object<'py>, rows: Option<&Object<'py>>, len: usize) -> Result<Self> {
        Self::read(&python!(values.py(), "_labels", "flags").call1((values, rows, len))?)
    }
}

/// A square of truth values, which `fill` writes as 0 and 1.
pub fn adjacency<'py>(
    py: Python<'py>,
    size: usize,
    fill: impl FnOnce(&mut [u8]) -> sepset::Result<()>,
) -> Result<Object<'py>> {
    let mut square = Array::empty(py, &[size, size])?;
    fill(&mut square)?;
    Ok(Object::from(square).call_method1("view", ("bool",))?)
}

impl<T: Element + Copy> Deref for Array<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the array is contiguous and aligned, and holds `len` plain numbers.
        unsafe { std::slice::from_raw_parts(self.start(), self.len) }
    }
}

impl<T: Element + Copy> DerefMut for Array<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and only new arrays and checked outputs are written.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

impl<'py, T> From<Array<'py, T>> for Object<'py> {
    #[inline]
    fn from(array: Array<'py, T>) -> Object<'py> {
        array.array.into_any()
    }
}

impl<'py, T> IntoPyObject<'py> for Array<'py, T> {
    type Target = PyAny;
    type Output = Object<'py>;
    type Error = std::convert::Infallible;

    #[inline]
    fn into_pyobject(self, _: Python<'py>) -> std::result::Result<Object<'py>, Self::Error> {
        Ok(self.into())
    }
}
