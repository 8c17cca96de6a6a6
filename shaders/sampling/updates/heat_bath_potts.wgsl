// The heat bath for Potts spins where all sites are alike: its bits for a quad, at any q. See potts.py.
// Between two of the sorted neighbours' states all others weigh the same, so a division finds the one that is drawn.
#include "sampling/slot_random.wgsl"
#include "sampling/neighbours/" ~ ("torus" if torus else "table") ~ ".wgsl"

#set parts = (degree + 7) // 4
var<storage, read> rows: array<vec4u>;  // where each chain's classes start
// A class's total weight; that of a plain state, and its inverse; then for state 0 and each sorted neighbour's state,
// the running sum up to and with it, less state × plain.
var<storage, read> table: array<vec4u>;

const ONES = 0x01010101u;
const TOPS = 128u * ONES;
alias Sorted = array<u32, {{ degree }}>;  // a byte for each lane

// 127 in each byte where a is at least b. Bytes are below 128, so their top bit can take the comparison.
fn at_least(a: u32, b: u32) -> u32 {
    let tops = ((a | TOPS) - b) & TOPS;
    return tops - (tops >> 7u);
}

fn blend(mask: u32, if_set: u32, if_clear: u32) -> u32 { return (if_set & mask) | (if_clear & ~mask); }

// How many of the running sums a lane's draw reaches, and how many plain states it passes after the last of those.
fn locate(row: u32, sorted: Sorted, shift: u32, random: u32) -> vec2u {
#for part in range(parts)
    let part{{ part }} = table[{{ parts }}u * row + {{ part }}u];
#endfor
    let plain = part0.y;
    let drawn = mul_wide(random & ~1u, part0.x).y;
    var reached = u32(drawn >= part0.w);
    var rest = drawn - part0.w;  // beyond a sum that is not reached, it wraps round to more than beyond any other
#for k in range(degree)
    let sum{{ k }} = ((sorted[{{ k }}] >> shift) & 255u) * plain + part{{ 1 + k // 4 }}.{{ "xyzw"[k % 4] }};
    reached += u32(drawn >= sum{{ k }});
    rest = min(rest, drawn - sum{{ k }});
#endfor
    return vec2u(reached, select(min(divide(rest, plain, part0.z).x, 127u), 127u, plain == 0u));
}

fn choose(row: vec4u, classes: u32, sorted: Sorted, random: vec4u) -> u32 {
    var found = vec2u(0u);
#for lane in range(4) | reverse
    found = 256u * found + locate(row[{{ lane }}] + ((classes >> {{ 8 * lane }}u) & 255u), sorted, {{ 8 * lane }}u, random[{{ lane }}]);
#endfor
    // The draw lies above one state and at most at the next. Where no sum is reached, that is state 0.
    var above = 0u;
    var most = 0u;
#for k in range(degree + 1)
    let reaches{{ k }} = at_least(found.x, {{ k + 1 }}u * ONES);
#if k
    above = blend(reaches{{ k }}, sorted[{{ k - 1 }}], above);
#endif
    most = blend(reaches{{ k }}, {{ "127u * ONES" if loop.last else "sorted[%d]" % k }}, most);
#endfor
    let first = above + (reaches0 & ONES);
    return first + blend(at_least(found.y, most - first), most - first, found.y);
}

fn update(word: u32, quad: u32, step: u32, key: vec2u) {
#for j in range(degree)
    let others{{ j }} = neighbour(word, quad, {{ j }}u);
#endfor
    let row = rows[word];
    var chosen: vec4u;
#for k in range(4)
    {
        // Sorts by insertion, in all bytes at once.
        var sorted = Sorted({% for j in range(degree) %}others{{ j }}[{{ k }}], {% endfor %});
#for last in range(1, degree)
#for j in range(last, 0, -1)
        {
            let change = (sorted[{{ j - 1 }}] ^ sorted[{{ j }}]) & at_least(sorted[{{ j - 1 }}], sorted[{{ j }}]);
            sorted[{{ j - 1 }}] ^= change;
            sorted[{{ j }}] ^= change;
        }
#endfor
#endfor
        var classes = 0u;
#for j in range(degree)
        classes |= ((sorted[{{ j }}]{{ " - sorted[%d]" % (j - 1) if j }} + 127u * ONES) & TOPS) >> {{ 7 - j }}u;
#endfor
        chosen[{{ k }}] = choose(row, classes, sorted, slot_random(word, 4u * quad + {{ k }}u, step, key));
    }
#endfor
    store_quad(word, quad, chosen);
}
