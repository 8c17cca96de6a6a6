// Lock-free union-find on `forest`, from `base` on. A label only ever points to a smaller node of the same
// cluster, so a stale one costs time and nothing else, and the smallest node is the root in any order of work.
fn root_of(base: u32, start: u32) -> u32 {
    var node = start;
    var parent = atomicLoad(&{{ forest }}[base + node]);
    while parent < ROOT {
        let above = atomicLoad(&{{ forest }}[base + parent]);
        if above < ROOT { atomicStore(&{{ forest }}[base + node], above); }
        node = parent;
        parent = above;
    }
    return node;
}

// Points the larger node to the smaller. If it pointed to another before, the result has the two that must still be joined.
fn hook(base: u32, ends: vec2u) -> vec2u {
    let low = min(ends.x, ends.y);
    let before = atomicMin(&{{ forest }}[base + max(ends.x, ends.y)], low);
    return vec2u(select(before, low, before >= ROOT), low);
}

fn join(base: u32, a: u32, b: u32) {
    var ends = vec2u(root_of(base, a), root_of(base, b));
    while ends.x != ends.y {
        ends = hook(base, ends);
        if ends.x != ends.y { ends.x = root_of(base, ends.x); }
    }
}
