// -E of four chains' spins at one slot, from the local fields, where a spin is a vector.
alias Neighbourhood = array<Spin, 4>;

fn neighbourhood_of(word: u32, slot: u32) -> Neighbourhood {
    var fields = Neighbourhood();
#for lane in range(4)
    fields[{{ lane }}][FIELD_AXIS] = site_field(slot, 4u * word + {{ lane }}u);
#endfor
    let degree = degree_of(slot);
    for (var j = 0u; j < degree; j++) {
        let k = link_at(slot, j);
        let others = values_of(load_slot(word, linked_slot(slot, k)));
#for lane in range(4)
        fields[{{ lane }}] += link_coupling(k, 4u * word + {{ lane }}u) * spin_of(others[{{ lane }}]);
#endfor
    }
    return fields;
}

fn minus_energies(fields: Neighbourhood, values: vec4i) -> vec4i {
    return vec4i({% for lane in range(4) %}i32(dot(fields[{{ lane }}], spin_of(values[{{ lane }}]))), {% endfor %});
}
