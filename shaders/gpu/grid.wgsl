// A dispatch folds its workgroups into x and y. This undoes that, from workgroup_id and num_workgroups.
// The fold leaves a surplus, so every kernel checks its bounds.
fn flat_group(id: vec3u, count: vec3u) -> u32 {
    return id.y * count.x + id.x;
}
