// One chain's spins in a quad, and the weights of waves there.
var<storage, read> weights: array<vec4f>;  // [wave][quad]

fn quad_at(chain: u32, quad: u32) -> array<Spin, 4> {
#if wide_loads
#for plane in range(planes)
    let part{{ plane }} = spins[(chain / LANES * PLANES + {{ plane }}u) * job.quads + quad];
#endfor
    let shift = chain % LANES * BITS;
    return array({% for k in range(4) %}spin_in(array({% for plane in range(planes) %}part{{ plane }}[{{ k }}], {% endfor %}), shift), {% endfor %});
#else
    return array({% for k in range(4) %}spin_at(chain, 4u * quad + {{ k }}u), {% endfor %});
#endif
}

fn weights_at(chain: u32, quad: u32, wave: u32) -> vec4f {
    return weights[wave * job.quads + quad] * vec4f({% for k in range(4) %}occupied(chain, 4u * quad + {{ k }}u), {% endfor %});
}
