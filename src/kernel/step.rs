//! One step over strided tables, whatever their size and range.

pub(crate) use super::dense::{Cycles, Kernel, contract_with};
use super::{
    Helpers, Processor, Reduce, Source, Table, dense,
    nest::{Axes, Axis, places},
    range::{self, Scale},
    wide::Product,
};

/// With no more multiply-adds than this, planning the dense kernel would take longer than the step.
const FEW_TERMS: usize = 24;

/// Fills the start of `out` with `reduce(x * y)`, settled, and returns its scale.
///
/// The axes are as for [`dense::contract`]. The output must not overlap the operands.
pub(crate) fn contract(
    processor: Processor,
    reduce: Reduce,
    [x, y]: [(Source, Scale); 2],
    axes: &mut [Axis<3>],
    out: &Table,
    helpers: Option<&dyn Helpers>,
) -> Scale {
    let terms = axes.iter().filter(|axis| axis.strides[2] == 0).map(|axis| axis.len as usize).product();
    let scale = x.1 + y.1 + Scale::of_sum(terms);
    if scale.is_wide() || scale.is_narrow() && places(axes) <= FEW_TERMS {
        let (mut kept, mut summed) = (Axes::new(), Axes::new());
        for axis in axes {
            if axis.strides[2] != 0 {
                axis.strides[2] = places(&kept) as u32;
            }
            if axis.strides[2] != 0 { &mut kept } else { &mut summed }.push(*axis);
        }
        let product = Product::new([x, y]);
        product.contract(reduce, &kept, &summed, out);
        return if scale.is_wide() {
            range::settle(&out[..places(&kept)], product.exponent())
        } else {
            scale
        };
    }
    let out = &out[..dense::contract(processor, reduce, [x.0, y.0], axes, out, helpers)];
    if scale.is_narrow() { scale } else { range::settle_products(processor, out, scale.exponent()) }
}
