// Single-ion anisotropy, at unit strength.
fn anisotropy(spin: Spin) -> f32 { return along(spin) * along(spin); }
