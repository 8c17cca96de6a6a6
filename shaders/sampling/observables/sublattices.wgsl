// The magnetization of each sublattice. Items are cells, and variants the sites of the basis.
#include "sampling/state/places.wgsl"

fn add_item(chain: u32, cell: u32, variant: u32) {
    let place = place_of(cell * params.variants + variant);
    sums[0] += nearest({{ 2 ** weight_bits }}.0 * occupied(chain, place) * magnetization(spin_at(chain, place)));
}
