// Which of four chains hold a bond, a bit for each, from the projections at its ends.
var<storage, read> couplings: array<f32>;  // [sample][bond]

fn holding_bond(four: Four, chains: array<Chain, 4>, bond: u32, a: vec4f, b: vec4f) -> u32 {
    let at = samples_of(four) * job.bonds + bond;
    let strengths = vec4f({% for k in range(4) %}couplings[at[{{ k }}]], {% endfor %});
    let gaps = vec4f({% for k in range(4) %}bond_gap(a[{{ k }}], b[{{ k }}]), {% endfor %});
    return holding(four, chains, strengths, gaps, random_for(bond, four, BONDS));
}
