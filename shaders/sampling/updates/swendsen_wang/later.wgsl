// What the passes after the first share: an invocation takes one item of four chains, whose labels are global.
#include "sampling/updates/swendsen_wang/common.wgsl"

const JOINED = {{ joined }}u;  // a row of what borders.wgsl notes
var<storage, read> prepared: array<Chain>;  // [chain - first], from the first pass

fn chains_of(four: Four) -> array<Chain, 4> {
    return array({% for k in range(4) %}prepared[four.chains[{{ k }}] - params.first], {% endfor %});
}
