// Clusters of equal Potts spins: each draws a state. A pinned one stays in state 0, or stays out of it.
alias Mirror = u32;

fn mirror_of(chain: u32) -> Mirror { return 0u; }
fn projection(value: u32, mirror: Mirror) -> f32 { return f32(value); }
fn bond_gap(a: f32, b: f32) -> f32 { return f32(a == b); }
fn field_gap(spin: f32, mirror: Mirror) -> f32 { return select(-1.0, 1.0, spin == 0.0); }

fn renewed(value: u32, mirror: Mirror, random: u32, pinned: bool) -> u32 {
    if pinned && value == 0u { return 0u; }
    return u32(pinned) + mul_wide(random, {{ states }}u - u32(pinned)).y;
}
