// Clusters of two-state spins: half of the free ones flip.
alias Mirror = u32;

fn mirror_of(chain: u32, step: u32) -> Mirror { return 0u; }
fn projection(value: u32, mirror: Mirror) -> f32 { return select(1.0, -1.0, value == 1u); }
fn bond_gap(a: f32, b: f32) -> f32 { return 2.0 * a * b; }
fn field_gap(spin: f32, mirror: Mirror) -> f32 { return 2.0 * spin; }
fn choice_of(random: u32) -> u32 { return random >> 31u; }
fn renewed(value: u32, mirror: Mirror, choice: u32, pinned: bool) -> u32 { return select(value ^ choice, value, pinned); }
