// Neighbours of any number, with real couplings. A slot's link j is entry link_at(slot, j) of the table.
// Call degree_of before a loop, never in its test: some drivers miscompile a test that loads from storage.
#if degree
fn degree_of(slot: u32) -> u32 { return {{ degree }}u; }
#else
var<storage, read> link_starts: array<u32>;

fn degree_of(slot: u32) -> u32 { return link_starts[slot + 1u] - link_starts[slot]; }
#endif
fn link_at(slot: u32, j: u32) -> u32 { return {{ "j * job.slots + slot" if in_columns else "link_starts[slot] + j" }}; }

var<storage, read> links: array<vec2u>;  // the neighbour's slot; the coupling's bits, or the bond with disorder
var<storage, read> site_fields: array<f32>;  // [sample][slot], the uniform field included
#if disordered
var<storage, read> couplings: array<f32>;  // [sample][bond]

fn coupling_of(link: vec2u, sample: u32) -> f32 { return couplings[sample * job.bonds + link.y]; }
#else

fn coupling_of(link: vec2u, sample: u32) -> f32 { return bitcast<f32>(link.y); }
#endif

fn field_at(slot: u32, sample: u32) -> f32 { return site_fields[sample * job.slots + slot]; }
