// The link overlap: for each bond, the product of its spins in a chain, times that in the chain's partner.
fn add_bond(chain: u32, bond: Bond) {
    let partner = partner_of(chain);
    let product = inner(bond.near, bond.far) * inner(spin_at(partner, bond.ends.x), spin_at(partner, bond.ends.y));
    let there = f32(bond.ends.x != bond.ends.y) * occupied(chain, bond.ends.x) * occupied(chain, bond.ends.y);
    sums[0] += nearest({{ 2 ** weight_bits }}.0 * there * product);
}
