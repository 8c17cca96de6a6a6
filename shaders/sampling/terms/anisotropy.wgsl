// Single-ion anisotropy, at unit strength.
fn anisotropy(spin: Spin) -> f32 {
#if "anisotropy" in table_starts
    let part = dot(spin, Spin({% for k in range(3) %}term_tables[{{ table_starts.anisotropy + k }}], {% endfor %}));
#else
    let part = along(spin);
#endif
    return part * part;
}
