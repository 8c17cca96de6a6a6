// What the passes after the first share: an invocation takes one item of four chains, whose labels are global.
#include "sampling/updates/swendsen_wang/common.wgsl"
#include "sampling/state/places.wgsl"

const JOINED = {{ joined }}u;  // a row of what borders.wgsl notes
var<storage, read> prepared: array<Chain>;  // [chain - first], from the first pass

fn projections_at(four: Four, chains: array<Chain, 4>, slot: u32) -> vec4f { return projections_of(values_at(four, slot), chains); }

fn chains_of(four: Four) -> array<Chain, 4> {
    return array({% for k in range(4) %}prepared[four.chains[{{ k }}] - params.first], {% endfor %});
}
