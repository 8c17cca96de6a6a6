// Sums of the spins' projections on a direction that may differ from site to site.
var<storage, read> weights: array<f32>;  // [wave][component][slot]

fn add_item(chain: u32, slot: u32, variant: u32) {
    let spin = spin_at(chain, slot);
    let there = occupied(chain, slot);
#for k in range(width)
    {
        var value = 0.0;
#for c in range(components)
        value += component(spin, {{ c }}u) * weights[{{ k * components + c }}u * job.slots + slot];
#endfor
        sums[{{ k }}] += nearest(value * there);
    }
#endfor
}
