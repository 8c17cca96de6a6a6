// Weighted sums of one component of the spins, or of one pair of components of a chain and its partner.
var<storage, read> weights: array<f32>;  // [wave][slot]

fn add_item(chain: u32, slot: u32, variant: u32) {
#if overlap
    let value = component(spin_at(chain, slot), variant / {{ components }}u)
        * component(spin_at(partner_of(chain), slot), variant % {{ components }}u) * occupied(chain, slot);
#else
    let value = component(spin_at(chain, slot), variant) * occupied(chain, slot);
#endif
#for k in range(width)
    sums[{{ k }}] += i32(round(value * weights[{{ k }}u * job.slots + slot]));
#endfor
}
