// The bits that each row of one set shares with each row of another, over each span of their quads.
// An invocation takes a tile of pairs whose rows are evenly spread, so that neighbours read neighbouring rows.
#include "gpu/grid.wgsl"
#include "gpu/popcount.wgsl"

struct Params { rows: vec2u, quads: u32, spans: u32 }
var<uniform> params: Params;
var<storage, read> first: array<vec4u>;       // [quad][row]
var<storage, read> second: array<vec4u>;
var<storage, read_write> counts: array<u32>;  // [row of first][row of second][span]

@compute @workgroup_size({{ group_size }})
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local: u32,
) {
    let task = flat_group(id, groups) * {{ group_size }}u + local;
    let tiles = (params.rows + {{ tile - 1 }}u) / {{ tile }}u;
    let span = task / (tiles.x * tiles.y);
    if span >= params.spans { return; }
    let corner = vec2u(task / tiles.y % tiles.x, task % tiles.y);
#for i in range(tile)
    let row{{ i }} = corner + {{ i }}u * tiles;
    var sums{{ i }}: array<u32, {{ tile }}>;
#endfor
    for (var quad = span * {{ span }}u; quad < min((span + 1u) * {{ span }}u, params.quads); quad++) {
#for i in range(tile)
        let at{{ i }} = quad * params.rows + min(row{{ i }}, params.rows - 1u);
        let a{{ i }} = first[at{{ i }}.x];
        let b{{ i }} = second[at{{ i }}.y];
#endfor
#for i in range(tile)
    #for j in range(tile)
        sums{{ i }}[{{ j }}] += count_quad(a{{ i }} & b{{ j }});
    #endfor
#endfor
    }
#for i in range(tile)
    #for j in range(tile)
    if row{{ i }}.x < params.rows.x && row{{ j }}.y < params.rows.y {
        counts[(row{{ i }}.x * params.rows.y + row{{ j }}.y) * params.spans + span] = sums{{ i }}[{{ j }}];
    }
    #endfor
#endfor
}
