//! Columns through Arrow's C data interface, which polars, pyarrow, DuckDB and others export.

use std::{
    ffi::{CStr, c_char, c_int, c_void},
    mem::MaybeUninit,
};

use pyo3::{prelude::*, types::PyCapsule};
use sepset::{UNOBSERVED, learn::Cells};

use crate::{
    Object,
    error::{Failure, Result},
};

const DICTIONARY_ORDERED: i64 = 1;

#[repr(C)]
struct Schema {
    format: *const c_char,
    name: *const c_char,
    metadata: *const u8,
    flags: i64,
    child_count: i64,
    children: *const *const Schema,
    dictionary: *const Schema,
    release: Option<unsafe extern "C" fn(*mut Schema)>,
    private_data: *mut c_void,
}

#[repr(C)]
struct Chunk {
    length: i64,
    null_count: i64,
    offset: i64,
    buffer_count: i64,
    child_count: i64,
    buffers: *const *const u8,
    children: *const *const Chunk,
    dictionary: *const Chunk,
    release: Option<unsafe extern "C" fn(*mut Chunk)>,
    private_data: *mut c_void,
}

#[repr(C)]
struct RawStream {
    get_schema: unsafe extern "C" fn(*mut RawStream, *mut Schema) -> c_int,
    get_next: unsafe extern "C" fn(*mut RawStream, *mut Chunk) -> c_int,
    get_last_error: unsafe extern "C" fn(*mut RawStream) -> *const c_char,
    release: Option<unsafe extern "C" fn(*mut RawStream)>,
    private_data: *mut c_void,
}

impl Drop for Schema {
    fn drop(&mut self) {
        // SAFETY: only what a producer has handed over is owned, and so dropped.
        self.release.inspect(|release| unsafe { release(self) });
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: as for a schema.
        self.release.inspect(|release| unsafe { release(self) });
    }
}

/// All that a producer has exported: a table, or one column. Its pointers are trusted to follow the specification.
pub struct Stream {
    schema: Schema,
    chunks: Vec<Chunk>,
}

// SAFETY: exported data never changes, and only dropping calls the producer.
unsafe impl Sync for Stream {}
// SAFETY: the specification lets any thread release it.
unsafe impl Send for Stream {}

/// A struct that its producer has not filled, or that has been moved: its `release` is null.
fn released<T>() -> MaybeUninit<T> {
    MaybeUninit::zeroed()
}

impl Stream {
    /// `None` if the object exports nothing.
    pub fn import(source: &Object) -> Result<Option<Stream>> {
        if let Some(export) = source.getattr_opt("__arrow_c_stream__")? {
            let capsule = export.call0()?;
            let stream = capsule.cast::<PyCapsule>()?.pointer_checked(Some(c"arrow_array_stream"))?;
            // SAFETY: a capsule of this name holds a stream, and releases it when dropped.
            return unsafe { Stream::drain(stream.cast().as_ptr()) }.map(Some);
        }
        let Some(export) = source.getattr_opt("__arrow_c_array__")? else { return Ok(None) };
        let (schema, chunk): (Bound<PyCapsule>, Bound<PyCapsule>) = export.call0()?.extract()?;
        let schema = schema.pointer_checked(Some(c"arrow_schema")).map(|pointer| (pointer, schema))?;
        let chunk = chunk.pointer_checked(Some(c"arrow_array")).map(|pointer| (pointer, chunk))?;
        // SAFETY: capsules of these names hold these structs, which move by being copied and marked as released.
        Ok(Some(unsafe {
            Stream {
                schema: schema.0.cast().replace(released().assume_init()),
                chunks: vec![chunk.0.cast().replace(released().assume_init())],
            }
        }))
    }

    /// The pointer must be to a stream.
    unsafe fn drain(stream: *mut RawStream) -> Result<Stream> {
        // SAFETY: the caller's promise. Zeros are a valid schema and a valid chunk.
        unsafe {
            if (*stream).release.is_none() {
                return Err(Failure::invalid("the Arrow stream has been read already"));
            }
            let check = |status| match status {
                0 => Ok(()),
                _ => Err(Failure::invalid(format!(
                    "the Arrow stream failed: {}",
                    text(((*stream).get_last_error)(stream))
                ))),
            };
            let mut whole = Stream { schema: released().assume_init(), chunks: Vec::new() };
            check(((*stream).get_schema)(stream, &mut whole.schema))?;
            loop {
                let mut chunk: Chunk = released().assume_init();
                check(((*stream).get_next)(stream, &mut chunk))?;
                if chunk.release.is_none() {
                    return Ok(whole);
                }
                whole.chunks.push(chunk);
            }
        }
    }

    pub fn rows(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.length as usize).sum()
    }

    /// The names of the columns, if this is a table.
    pub fn names(&self) -> Option<Vec<String>> {
        let names =
            (0..self.schema.child_count as usize).map(|column| self.schema.child(column).name().into());
        (self.schema.format() == "+s").then(|| names.collect())
    }

    /// A column of a table, or with `None` the one column that this is.
    pub fn cells(&self, name: &str, column: Option<usize>) -> Result<Cells<'_>> {
        let mut views: Vec<_> = self.chunks.iter().map(View::whole).collect();
        let mut schema = &self.schema;
        if let Some(column) = column {
            if views
                .iter()
                .any(|view| view.chunk.null_count != 0 && (0..view.len).any(|row| view.is_null(row)))
            {
                return Err(Failure::invalid("a whole row is null; make its cells null instead"));
            }
            (schema, views) = (schema.child(column), views.iter().map(|view| view.child(column)).collect());
        }
        read(schema, views).ok_or_else(|| {
            let format = schema.format();
            Failure::wrong_type(format!(
                "column `{name}` has the Arrow type `{format}`; cast it to text, or ignore it"
            ))
        })
    }
}

/// The pointer must be null, or to a C string that lives as long as the result.
unsafe fn text<'a>(pointer: *const c_char) -> std::borrow::Cow<'a, str> {
    // SAFETY: the caller's promise.
    if pointer.is_null() { "".into() } else { unsafe { CStr::from_ptr(pointer) }.to_string_lossy() }
}

impl Schema {
    fn format(&self) -> std::borrow::Cow<'_, str> {
        // SAFETY: the schema owns its strings.
        unsafe { text(self.format) }
    }

    fn name(&self) -> std::borrow::Cow<'_, str> {
        // SAFETY: as above.
        unsafe { text(self.name) }
    }

    fn child(&self, index: usize) -> &Schema {
        assert!(index < self.child_count as usize);
        // SAFETY: the schema owns that many children.
        unsafe { &**self.children.add(index) }
    }
}

/// Some rows of a chunk.
#[derive(Clone, Copy)]
struct View<'a> {
    chunk: &'a Chunk,
    start: usize,
    len: usize,
}

impl<'a> View<'a> {
    fn whole(chunk: &'a Chunk) -> View<'a> {
        View { chunk, start: chunk.offset as usize, len: chunk.length as usize }
    }

    fn child(self, index: usize) -> View<'a> {
        assert!(index < self.chunk.child_count as usize);
        // SAFETY: the chunk owns that many children.
        let chunk = unsafe { &**self.chunk.children.add(index) };
        View { chunk, start: chunk.offset as usize + self.start, len: self.len }
    }

    fn buffer(self, index: usize) -> *const u8 {
        assert!(index < self.chunk.buffer_count as usize);
        // SAFETY: the chunk owns that many buffers.
        unsafe { *self.chunk.buffers.add(index) }
    }

    /// The chunk's second buffer must hold a `T` for this row.
    unsafe fn value<T>(self, row: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.buffer(1).cast::<T>().add(self.start + row).read_unaligned() }
    }

    /// The buffer must hold a bit for this row.
    unsafe fn bit(self, buffer: usize, row: usize) -> bool {
        let at = self.start + row;
        // SAFETY: the caller's promise.
        unsafe { *self.buffer(buffer).add(at / 8) >> (at % 8) & 1 == 1 }
    }

    /// The buffer must hold these bytes.
    unsafe fn bytes(self, buffer: usize, start: usize, len: usize) -> &'a [u8] {
        if len == 0 {
            return &[];
        }
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.buffer(buffer).add(start), len) }
    }

    fn is_null(self, row: usize) -> bool {
        // SAFETY: in each layout that is read, the first buffer is null or has a bit for each row.
        self.chunk.null_count != 0 && !self.buffer(0).is_null() && !unsafe { self.bit(0, row) }
    }
}

/// What `value` makes of each row that is not null.
fn each<'a, T>(
    views: Vec<View<'a>>,
    value: impl Fn(View<'a>, usize) -> T + Copy,
) -> impl Iterator<Item = Option<T>> {
    views
        .into_iter()
        .flat_map(move |view| (0..view.len).map(move |row| (!view.is_null(row)).then(|| value(view, row))))
}

/// `None` for a type that cannot name a state.
fn read<'a>(schema: &Schema, views: Vec<View<'a>>) -> Option<Cells<'a>> {
    // SAFETY: each arm reads the layout that its format names, and only rows of the view that are not null.
    unsafe {
        let text = |view: View<'a>, buffer, start, len| {
            std::str::from_utf8_unchecked(view.bytes(buffer, start, len))
        };
        Some(match &*schema.format() {
            "n" => Cells::text(std::iter::repeat_n(None, views.iter().map(|view| view.len).sum())),
            "b" => Cells::booleans(each(views, |view, row| view.bit(1, row))),
            "f" => Cells::singles(each(views, |view, row| view.value(row))),
            "g" => Cells::floats(each(views, |view, row| view.value(row))),
            "c" => integers(schema, views, |view, row| view.value::<i8>(row).into())?,
            "C" => integers(schema, views, |view, row| view.value::<u8>(row).into())?,
            "s" => integers(schema, views, |view, row| view.value::<i16>(row).into())?,
            "S" => integers(schema, views, |view, row| view.value::<u16>(row).into())?,
            "i" => integers(schema, views, |view, row| view.value::<i32>(row).into())?,
            "I" => integers(schema, views, |view, row| view.value::<u32>(row).into())?,
            "l" => integers(schema, views, |view, row| view.value::<i64>(row).into())?,
            "L" => integers(schema, views, |view, row| view.value::<u64>(row).into())?,
            "u" => Cells::text(each(views, move |view, row| {
                let [start, end] = [row, row + 1].map(|row| view.value::<i32>(row) as usize);
                text(view, 2, start, end - start)
            })),
            "U" => Cells::text(each(views, move |view, row| {
                let [start, end] = [row, row + 1].map(|row| view.value::<i64>(row) as usize);
                text(view, 2, start, end - start)
            })),
            // Up to 12 bytes lie in the row itself, after their length. Longer text lies in a later buffer.
            "vu" => Cells::text(each(views, move |view, row| {
                match view.value::<[u32; 4]>(row).map(|word| word as usize) {
                    [len @ ..=12, ..] => text(view, 1, 16 * (view.start + row) + 4, len),
                    [len, _, buffer, start] => text(view, 2 + buffer, start, len),
                }
            })),
            _ => return None,
        })
    }
}

/// Whole numbers, or the places of values in each chunk's dictionary.
fn integers<'a>(
    schema: &Schema,
    views: Vec<View<'a>>,
    value: fn(View<'a>, usize) -> i128,
) -> Option<Cells<'a>> {
    // SAFETY: a schema owns its dictionary.
    let Some(values) = (unsafe { schema.dictionary.as_ref() }) else {
        return Some(Cells::integers(each(views, value)));
    };
    let (mut dictionaries, mut codes, mut first) = (Vec::new(), Vec::new(), 0);
    for view in views {
        // SAFETY: a chunk owns its dictionary.
        let dictionary = View::whole(unsafe { view.chunk.dictionary.as_ref() }?);
        codes.extend(
            each(vec![view], value).map(|place| place.map_or(UNOBSERVED, |place| (first + place) as u32)),
        );
        first += dictionary.len as i128;
        dictionaries.push(dictionary);
    }
    let values = read(values, dictionaries)?;
    // An unordered dictionary may be mere compression, with its values in the order that they were met.
    let is_declared = schema.flags & DICTIONARY_ORDERED != 0;
    Some(if is_declared { Cells::categorical(values, codes) } else { Cells::dictionary(values, codes) })
}
