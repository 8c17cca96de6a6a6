// The scaled field at a slot, in -h along(s).
#if by_formula
fn site_field(slot: u32, chain: u32) -> f32 { return boltzmann.field; }
#else
fn site_field(slot: u32, chain: u32) -> f32 { return boltzmann.scale * field_at(slot, sample_of(chain)); }
#endif
