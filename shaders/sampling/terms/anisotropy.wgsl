// Single-ion anisotropy, at unit strength.
#if "anisotropy_rows" in table_starts
// Each basis site has a matrix of its own, so a kernel first visits the slot.
var<private> site_matrix: u32;

fn visit(slot: u32) {
    site_matrix = {{ table_starts.anisotropy }}u + 9u * u32(term_tables[{{ table_starts.anisotropy_rows }}u + slot]);
}

fn anisotropy(spin: Spin) -> f32 { return dot(spin, matrix_times(site_matrix, spin)); }
#else
fn anisotropy(spin: Spin) -> f32 {
#if "anisotropy" in table_starts
    let part = dot(spin, Spin({% for k in range(3) %}term_tables[{{ table_starts.anisotropy + k }}], {% endfor %}));
#else
    let part = along(spin);
#endif
    return part * part;
}
#endif
