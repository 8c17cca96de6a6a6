// Lock-free union-find on `forest`, from `base` on. A label only ever points to a smaller node of the same
// cluster, so a stale one costs time and nothing else, and the smallest node is the root in any order of work.
// A search goes on only downwards, so it ends even on the labels that a skipped dispatch leaves.
fn root_of(base: u32, start: u32) -> u32 {
    var node = start;
    var parent = atomicLoad(&{{ forest }}[base + node]);
    while parent < node {
        let above = atomicLoad(&{{ forest }}[base + parent]);
        if above < parent { atomicStore(&{{ forest }}[base + node], above); }
        node = parent;
        parent = above;
    }
    return node;
}

// The result is the node that this made a root no more, or NONE.
fn join(base: u32, a: u32, b: u32) -> u32 {
    // The first steps from both ends are taken together, so that their loads overlap.
    var ends = vec2u(a, b);
#for _ in range(2)
    ends = min(ends, vec2u(atomicLoad(&{{ forest }}[base + ends.x]), atomicLoad(&{{ forest }}[base + ends.y])));
#endfor
    if ends.x != ends.y { ends = vec2u(root_of(base, ends.x), root_of(base, ends.y)); }
    while ends.x != ends.y {
        let high = max(ends.x, ends.y);
        let low = min(ends.x, ends.y);
        let before = atomicMin(&{{ forest }}[base + high], low);
        if before >= high { return high; }
        // It was no root any more, so what it pointed to must be joined instead.
        ends = vec2u(root_of(base, before), low);
    }
    return NONE;
}
