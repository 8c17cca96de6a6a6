// -E of four chains' spins at one slot, from the local fields, where a spin is a vector.
alias Surroundings = array<Spin, 4>;

fn surroundings_of(word: u32, slot: u32) -> Surroundings {
    var fields = Surroundings();
#for lane in range(4)
    fields[{{ lane }}][FIELD_AXIS] = site_field(slot, 4u * word + {{ lane }}u);
#endfor
    for (var k = first_link(slot); k < end_link(slot); k++) {
        let others = values_of(load_slot(word, linked_slot(slot, k)));
#for lane in range(4)
        fields[{{ lane }}] += link_coupling(k, 4u * word + {{ lane }}u) * spin_of(others[{{ lane }}]);
#endfor
    }
    return fields;
}

fn gains(fields: Surroundings, values: vec4i) -> vec4i {
    return vec4i({% for lane in range(4) %}i32(dot(fields[{{ lane }}], spin_of(values[{{ lane }}]))), {% endfor %});
}
