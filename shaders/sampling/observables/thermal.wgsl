// -H in quanta, as its bits above and below the 12th, and the magnetization.
#include "sampling/state/places.wgsl"
#include "sampling/terms/on_site.wgsl"
#if "exchange" in table_starts
#include "sampling/terms/tensor_exchange.wgsl"

var<storage, read> tensor_rows: array<u32>;  // [bond]
#endif

var<storage, read> strengths: array<f32>;  // [sample]: each bond's J, then each site's h, in whole quanta

fn strength_at(chain: u32, column: u32) -> f32 { return strengths[sample_of(chain) * (RUN * params.runs + job.sites) + column]; }

fn add_energy(strength: f32, product: f32) {
#if whole_products
    sums[0] += (i32(strength) >> 12u) * nearest(product);
    sums[1] += (i32(strength) & 0xFFF) * nearest(product);
#else
    let half = nearest(0.5 * strength * product);  // a strength has up to 23 bits
    sums[0] += half >> 11u;
    sums[1] += 2 * (half & 0x7FF);
#endif
}

fn add_bond(chain: u32, bond: Bond) {
#if "exchange" in table_starts
    add_energy(strength_at(chain, bond.index), dot(bond.near, tensor_times(tensor_rows[bond.index], bond.far)));
#else
    add_energy(strength_at(chain, bond.index), pair(bond.near, bond.far));
#endif
}

fn add_site(chain: u32, site: u32, place: u32, spin: Spin) {
    add_energy(strength_at(chain, RUN * params.runs + site), along(spin));
#if "anisotropy_rows" in table_starts
    visit(place);
#endif
#for name in on_site
    add_energy(-f32(params.{{ name }}) * occupied(chain, place), {{ name }}(spin));
#endfor
    sums[2] += nearest({{ 2 ** weight_bits }}.0 * occupied(chain, place) * magnetization(spin));
}
