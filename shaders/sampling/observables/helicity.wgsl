// The helicity's sums over bonds: J x² cos Δθ averaged over the periodic axes, then J x sin Δθ for each of them.
var<storage, read> couplings: array<f32>;  // [sample][bond]
var<storage, read> levers: array<f32>;     // [sum][bond]: x² or x, in the sum's units

fn add_bond(chain: u32, bond: Bond) {
    let bonds = RUN * params.runs;
    let a = bond.near;
    let b = bond.far;
    let terms = couplings[sample_of(chain) * bonds + bond.index] * vec2f(dot(a, b), a.x * b.y - a.y * b.x);
#for k in range(width)
    sums[{{ k }}] += nearest(terms.{{ "y" if k else "x" }} * levers[{{ k }}u * bonds + bond.index]);
#endfor
}
