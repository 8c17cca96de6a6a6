// Neighbours of any number, with real couplings: a slot's links lie from link_starts[slot] to the next slot's.
var<storage, read> link_starts: array<u32>;
var<storage, read> links: array<vec2u>;  // the neighbour's slot; the coupling's bits, or the bond with disorder
var<storage, read> site_fields: array<f32>;  // [sample][slot], the uniform field included
#if disordered
var<storage, read> couplings: array<f32>;  // [sample][bond]

fn coupling_of(link: vec2u, sample: u32) -> f32 { return couplings[sample * job.bonds + link.y]; }
#else

fn coupling_of(link: vec2u, sample: u32) -> f32 { return bitcast<f32>(link.y); }
#endif

fn field_at(slot: u32, sample: u32) -> f32 { return site_fields[sample * job.slots + slot]; }
