// The heat bath for Potts spins where all sites are alike: its bits for a quad, at any q. See potts.py.
// Between two of the sorted neighbours' states all others weigh the same, so a division finds the one that is drawn.
#include "sampling/slot_random.wgsl"
#include "sampling/neighbours/" ~ ("torus" if torus else "table") ~ ".wgsl"

#set parts = (degree + 7) // 4
var<storage, read> rows: array<vec4u>;  // where each chain's classes start
// A class's total weight; that of a plain state, and its inverse; then for state 0 and each sorted neighbour's state,
// the running sum up to and with it, less state × plain.
var<storage, read> table: array<vec4u>;

const ONES = vec4u(0x01010101u);
const TOPS = 128u * ONES;
alias Sorted = array<u32, {{ degree }}>;  // a byte for each lane

fn choose(row: u32, sorted: Sorted, shift: u32, random: u32) -> u32 {
#for part in range(parts)
    let part{{ part }} = table[{{ parts }}u * row + {{ part }}u];
#endfor
    let plain = part0.y;
    let drawn = mul_wide(random & ~1u, part0.x).y;
    // The last running sum that the draw reaches; the state that it belongs to; and the next neighbour's state.
    var reached = part0.w;
    var states = vec2u(0u, sorted[0]);
#for k in range(degree)
    {
        let sum = ((sorted[{{ k }}] >> shift) & 255u) * plain + part{{ 1 + k // 4 }}.{{ "xyzw"[k % 4] }};
        reached = select(reached, sum, drawn >= sum);
        states = select(states, vec2u(sorted[{{ k }}], {{ "NONE" if loop.last else "sorted[%d]" % (k + 1) }}), drawn >= sum);
    }
#endfor
    states = (states >> vec2u(shift)) & vec2u(255u);
    let skipped = select(min(divide(drawn - reached, plain, part0.z).x, 255u), 255u, plain == 0u);
    return select(min(states.x + 1u + skipped, states.y), 0u, drawn < part0.w) << shift;
}

fn update(word: u32, quad: u32, step: u32, key: vec2u) {
    // Sorts by insertion, in all bytes at once. States are below 128, so a byte's top bit can take a comparison.
#for k in range(degree)
    var state{{ k }} = neighbour(word, quad, {{ k }}u);
#for j in range(k, 0, -1)
    {
        let above = ((state{{ j - 1 }} | TOPS) - state{{ j }}) & TOPS;
        let change = (state{{ j - 1 }} ^ state{{ j }}) & (above - (above >> vec4u(7u)));
        state{{ j - 1 }} ^= change;
        state{{ j }} ^= change;
    }
#endfor
#endfor
    var classes = vec4u(0u);
#for k in range(degree)
    classes |= ((state{{ k }}{{ " - state%d" % (k - 1) if k }} + 127u * ONES) & TOPS) >> vec4u({{ 7 - k }}u);
#endfor
    let row = rows[word];
    var chosen = vec4u(0u);
#for k in range(4)
    {
        let sorted = Sorted({% for j in range(degree) %}state{{ j }}[{{ k }}], {% endfor %});
        let random = slot_random(word, 4u * quad + {{ k }}u, step, key);
#for lane in range(4)
        chosen[{{ k }}] |= choose(row[{{ lane }}] + ((classes[{{ k }}] >> {{ 8 * lane }}u) & 255u), sorted, {{ 8 * lane }}u, random[{{ lane }}]);
#endfor
    }
#endfor
    store_quad(word, quad, chosen);
}
