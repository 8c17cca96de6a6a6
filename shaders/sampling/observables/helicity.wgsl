// The helicity's sums over bonds: J x² cos Δθ averaged over the periodic axes, then J x sin Δθ for each of them.
var<storage, read> bond_ends: array<vec2u>;
var<storage, read> couplings: array<f32>;  // [sample][bond]
var<storage, read> levers: array<f32>;     // [sum][bond]: x² or x, in the sum's units

fn add_item(chain: u32, bond: u32, variant: u32) {
    let a = spin_at(chain, bond_ends[bond].x);
    let b = spin_at(chain, bond_ends[bond].y);
    let terms = couplings[sample_of(chain) * job.bonds + bond] * vec2f(dot(a, b), a.x * b.y - a.y * b.x);
#for k in range(width)
    sums[{{ k }}] += i32(round(terms.{{ "y" if k else "x" }} * levers[{{ k }}u * job.bonds + bond]));
#endfor
}
