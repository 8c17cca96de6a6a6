// -H in quanta, as its bits above and below the 12th, and the magnetization. Items are bonds, then sites.
#include "sampling/state/places.wgsl"
#include "sampling/terms/on_site.wgsl"
#if "exchange" in table_starts
#include "sampling/terms/tensor_exchange.wgsl"
#endif

var<storage, read> bond_ends: array<vec2u>;
var<storage, read> strengths: array<f32>;  // [sample][item]: J or h, in whole quanta

fn add_item(chain: u32, item: u32, variant: u32) {
    let strength = strengths[sample_of(chain) * params.items + item];
    var term: i32;
    if item < job.bonds {
#if "exchange" in table_starts
        let field = tensor_times(tensor_row(item), spin_at(chain, bond_ends[item].y));
        term = i32(round(strength * dot(spin_at(chain, bond_ends[item].x), field)));
#else
        term = i32(round(strength * pair(spin_at(chain, bond_ends[item].x), spin_at(chain, bond_ends[item].y))));
#endif
    } else {
        let place = place_of(item - job.bonds);
        let spin = spin_at(chain, place);
        term = i32(round(strength * along(spin)));
#if "anisotropy_rows" in table_starts
        visit(place);
#endif
#for name in on_site
        term -= i32(round(f32(params.{{ name }}) * occupied(chain, place) * {{ name }}(spin)));
#endfor
        sums[2] += i32(round({{ 2 ** weight_bits }}.0 * occupied(chain, place) * magnetization(spin)));
    }
    sums[0] += term >> 12u;
    sums[1] += term & 0xFFF;
}
