// The link overlap: for each bond, the product of its spins in a chain, times that in the chain's partner.
var<storage, read> bond_ends: array<vec2u>;

fn add_item(chain: u32, bond: u32, variant: u32) {
    let ends = bond_ends[bond];
    let partner = partner_of(chain);
    let product = inner(spin_at(chain, ends.x), spin_at(chain, ends.y)) * inner(spin_at(partner, ends.x), spin_at(partner, ends.y));
    sums[0] += i32(round({{ 2 ** weight_bits }}.0 * product * occupied(chain, ends.x) * occupied(chain, ends.y)));
}
