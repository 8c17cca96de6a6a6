// Neighbours from a table, [link][quad]. An entry is a slot, with bit 31 for a reversed sign and 30 for no bond.
// Along an `aligned` link every quad faces a whole quad. Those links are listed again at the end, four to an entry.
var<storage, read> links: array<vec4u>;

fn link(quad: u32, k: u32) -> vec4u { return links[k * job.quads + quad]; }

fn neighbour(word: u32, quad: u32, k: u32) -> vec4u {
#for j in aligned
    if k == {{ j }}u { return load_quad(word, link(quad, {{ degree + loop.index0 // 4 }}u)[{{ loop.index0 % 4 }}]); }
#endfor
    let slot = link(quad, k){{ " & vec4u(0x3FFFFFFFu)" if has_flags }};
    return vec4u(load_slot(word, slot.x), load_slot(word, slot.y), load_slot(word, slot.z), load_slot(word, slot.w));
}

fn model_signs(quad: u32, k: u32) -> vec4u { return bitcast<vec4u>(bitcast<vec4i>(link(quad, k)) >> vec4u(31u)); }

fn missing(quad: u32, k: u32) -> vec4u {
    return {{ "bitcast<vec4u>(bitcast<vec4i>(link(quad, k) << vec4u(1u)) >> vec4u(31u))" if has_flags else "vec4u(0u)" }};
}
