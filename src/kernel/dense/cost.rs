//! What each kernel takes for a step, and so which one runs it. `cargo bench --bench costs` fits the coefficients.

use super::{Kernel, ROLES, panel, stacked};
use crate::kernel::LANES;

/// Declares each coefficient once, with its value in use.
macro_rules! cycles {
    ($($(#[$meaning:meta])* $name:ident = $used:expr,)*) => {
        /// Processor cycles for each thing that a kernel does. A step's cost is linear in them.
        #[derive(Clone, Copy)]
        pub(crate) struct Cycles {
            $($(#[$meaning])* $name: f32,)*
        }

        impl Cycles {
            const USED: Cycles = Cycles { $($name: $used,)* };

            /// Each coefficient's name and value in use, and the prices under which a cost counts that thing alone.
            pub fn each() -> Vec<(&'static str, f32, Cycles)> {
                let free = Cycles { $($name: 0.0,)* };
                vec![$((stringify!($name), $used, Cycles { $name: 1.0, ..free }),)*]
            }
        }
    };
}

cycles! {
    /// A multiply-add, with its operands read where they lie.
    lanewise_term = 1.1,
    /// An entry of the output.
    lanewise_entry = 0.8,
    /// Starting on one matrix of the batch.
    panel_start = 60.0,
    /// Finding where a vector's columns lie in `x`.
    panel_locate = 8.0,
    /// Packing a vector of `x`.
    panel_pack = 2.5,
    /// Listing an entry of `y`.
    panel_list = 2.0,
    /// A multiply-add of vectors.
    panel_term = 0.4,
    /// Fetching a listed entry, once for each panel.
    panel_weight = 1.5,
    /// A vector of the output.
    panel_store = 1.0,
    /// Starting a row of the output, once for each panel.
    panel_row = 14.0,
    /// Starting on four matrices of the batch.
    stacked_start = 60.0,
    /// Starting to pack a row or column.
    stacked_line = 3.0,
    /// Packing a vector, once for each tile that reads it.
    stacked_pack = 2.5,
    /// A multiply-add of vectors.
    stacked_term = 0.65,
    /// A vector of the output.
    stacked_store = 2.0,
}

impl Cycles {
    /// The cycles for each entry of the batch, if the kernel can run the step. `sizes` has the entries of each role.
    #[inline(always)]
    pub fn per_matrix(&self, kernel: Kernel, sizes: [f32; ROLES]) -> Option<f32> {
        let ([across, down, batch, inner, only_x, only_y], lanes) = (sizes, LANES as f32);
        match kernel {
            Kernel::Lanewise => {
                let entry = inner * only_x * only_y * self.lanewise_term + self.lanewise_entry;
                Some((across * down).max(lanes / batch) * entry)
            }
            Kernel::Panel if across >= lanes => {
                let (vectors, panels) = ((across / lanes).ceil(), (across / panel::ROW_LEN as f32).ceil());
                let packing = inner * (vectors * self.panel_pack * only_x + down * self.panel_list * only_y)
                    + vectors * self.panel_locate;
                let row = inner * (vectors * self.panel_term + panels * self.panel_weight)
                    + vectors * self.panel_store
                    + panels * self.panel_row;
                Some(self.panel_start + packing + down * row)
            }
            Kernel::Stacked if batch >= lanes => {
                let tiles = |len: f32| (len / stacked::SIDE as f32).ceil();
                let packed = inner * (across * only_x * tiles(down) + down * only_y * tiles(across));
                let group = self.stacked_start
                    + self.stacked_line * (across + down)
                    + packed * self.stacked_pack
                    + across * down * (inner * self.stacked_term + self.stacked_store);
                Some(group * (batch / lanes).ceil() / batch)
            }
            Kernel::Panel | Kernel::Stacked => None,
        }
    }
}

/// The cheapest kernel that can run the step, and whether `y` should take the place of `x`.
pub(super) fn choose(sizes: [f32; ROLES]) -> (Kernel, bool) {
    let [across, down, batch, inner, only_x, only_y] = sizes;
    let cost = |kernel, sizes| Cycles::USED.per_matrix(kernel, sizes).unwrap_or(f32::INFINITY);
    let y_is_larger = down * only_y > across * only_x;
    let others = [
        (cost(Kernel::Stacked, sizes), (Kernel::Stacked, y_is_larger)),
        (cost(Kernel::Panel, sizes), (Kernel::Panel, false)),
        (cost(Kernel::Panel, [down, across, batch, inner, only_y, only_x]), (Kernel::Panel, true)),
    ];
    let lanewise = (cost(Kernel::Lanewise, sizes), (Kernel::Lanewise, y_is_larger));
    others.into_iter().fold(lanewise, |best, next| if next.0 < best.0 { next } else { best }).1
}
