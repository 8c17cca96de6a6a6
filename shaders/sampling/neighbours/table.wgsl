// Neighbours from a table, [link][quad]. An entry is a slot, with bit 31 for a reversed sign and 30 for no bond.
var<storage, read> links: array<vec4u>;

fn link(quad: u32, k: u32) -> vec4u { return links[k * job.quads + quad]; }

fn neighbour(word: u32, quad: u32, k: u32) -> vec4u {
    let slot = link(quad, k) & vec4u(0x3FFFFFFFu);
    return vec4u(load_slot(word, slot.x), load_slot(word, slot.y), load_slot(word, slot.z), load_slot(word, slot.w));
}

fn model_signs(quad: u32, k: u32) -> vec4u { return bitcast<vec4u>(bitcast<vec4i>(link(quad, k)) >> vec4u(31u)); }
fn missing(quad: u32, k: u32) -> vec4u { return bitcast<vec4u>(bitcast<vec4i>(link(quad, k) << vec4u(1u)) >> vec4u(31u)); }
