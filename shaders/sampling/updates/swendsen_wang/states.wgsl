// Clusters of equal Potts spins: each draws a state. A pinned one stays in state 0, or stays out of it.
alias Mirror = u32;

fn mirror_of(chain: u32, step: u32) -> Mirror { return 0u; }
fn projection(value: u32, mirror: Mirror) -> f32 { return f32(value); }
fn bond_gap(a: f32, b: f32) -> f32 { return f32(a == b); }
fn field_gap(spin: f32, mirror: Mirror) -> f32 { return select(-1.0, 1.0, spin == 0.0); }

// A byte for a free cluster's state, and one for that of a cluster that must stay out of state 0.
fn choice_of(random: u32) -> u32 { return mul_wide(random, {{ states }}u).y | ((1u + mul_wide(random, {{ states - 1 }}u).y) << 8u); }

fn renewed(value: u32, mirror: Mirror, choice: u32, pinned: bool) -> u32 {
    return select(choice & 255u, select(choice >> 8u, 0u, value == 0u), pinned);
}
