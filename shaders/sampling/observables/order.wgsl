// Weighted sums of the spins' components, or of pairs of components of a chain and its partner. Items are quads.
// A variant takes `block` of them, and `sums` is [wave][component].
#include "sampling/measure/quads.wgsl"

fn components_of(four: array<Spin, 4>, index: u32) -> vec4f {
    return vec4f({% for k in range(4) %}component(four[{{ k }}], index), {% endfor %});
}

fn add_item(chain: u32, quad: u32, variant: u32) {
    let own = quad_at(chain, quad);
#if overlap
    let other = quad_at(partner_of(chain), quad);
#endif
#for wave in range(width // block)
    let weights{{ wave }} = weights_at(chain, quad, {{ wave }}u);
#endfor
#for k in range(block)
    {
        let index = variant * {{ block }}u + {{ k }}u;
#if overlap
        let values = components_of(own, index / {{ components }}u) * components_of(other, index % {{ components }}u);
#else
        let values = components_of(own, index);
#endif
#for wave in range(width // block)
        sums[{{ wave * block + k }}] += nearest(dot(values, weights{{ wave }}));
#endfor
    }
#endfor
}
