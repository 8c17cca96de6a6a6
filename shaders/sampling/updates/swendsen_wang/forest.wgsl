// Lock-free union-find on `forest`, from `base` on. A label only ever points to a smaller node of the same
// cluster, so a stale one costs time and nothing else, and the smallest node is the root in any order of work.
fn parent_of(base: u32, node: u32) -> u32 { return atomicLoad(&{{ forest }}[base + node]) & ~PINNED; }

fn root_of(base: u32, start: u32) -> u32 {
    var node = start;
    var parent = parent_of(base, node);
    while parent != node {
        let above = parent_of(base, parent);
        if above == parent { return parent; }
        atomicStore(&{{ forest }}[base + node], above);
        node = parent;
        parent = above;
    }
    return node;
}

fn join(base: u32, a: u32, b: u32) {
    var ends = vec2u(root_of(base, a), root_of(base, b));
    while ends.x != ends.y {
        let low = min(ends.x, ends.y);
        let high = max(ends.x, ends.y);
        let before = atomicMin(&{{ forest }}[base + high], low);
        if before == high { return; }
        // It was no root any more, so what it pointed to must be joined instead.
        ends = vec2u(root_of(base, before), low);
    }
}
