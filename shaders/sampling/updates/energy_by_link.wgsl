// -E of four chains' spins at one slot, as a sum of whole numbers, so that every device finds the same.
#include "sampling/terms/on_site.wgsl"

struct Neighbourhood { word: u32, slot: u32 }

fn neighbourhood_of(word: u32, slot: u32) -> Neighbourhood { return Neighbourhood(word, slot); }

fn minus_energies(at: Neighbourhood, values: vec4i) -> vec4i {
    var sums: vec4i;
#for lane in range(4)
    let spin{{ lane }} = spin_of(values[{{ lane }}]);
    sums[{{ lane }}] = i32(site_field(at.slot, 4u * at.word + {{ lane }}u) * along(spin{{ lane }}));
#for name in on_site
    sums[{{ lane }}] -= i32(boltzmann.{{ name }} * {{ name }}(spin{{ lane }}));
#endfor
#endfor
    let degree = degree_of(at.slot);
    for (var j = 0u; j < degree; j++) {
        let k = link_at(at.slot, j);
        let others = values_of(load_slot(at.word, linked_slot(at.slot, k)));
#for lane in range(4)
        sums[{{ lane }}] += i32(link_coupling(k, 4u * at.word + {{ lane }}u)) * i32(pair(spin{{ lane }}, spin_of(others[{{ lane }}])));
#endfor
    }
    return sums;
}
