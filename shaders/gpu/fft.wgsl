// One pass of an FFT. A workgroup transforms a tile of lines by Stockham stages: the first loads from the
// buffer, the last stores to it, and those between exchange their points through workgroup memory.
alias Real = {{ real }};
alias Complex = vec2<Real>;
const SIZE = {{ tile.size }}u;
const LINES = {{ tile.lines }}u;
#include "gpu/grid.wgsl"
#include "gpu/fft_butterflies.wgsl"
#include "gpu/fft_lines.wgsl"

#if tile.radices | length > 1 or writes == "from_pairs"
var<workgroup> exchange: array<Complex, {{ tile.pitch * tile.lines }}>;

// A gap after each of the first stage's butterflies spreads their results over the memory banks.
fn slot(line: u32, point: u32) -> u32 {
    let spread = point{% if tile.pitch > tile.size %} + point / {{ tile.radices[0] }}u{% endif %};
    return {% if tile.is_rows %}line * {{ tile.pitch }}u + spread{% else %}spread * LINES + line{% endif %};
}
#endif

@compute @workgroup_size({{ tile.invocations }})
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local: u32,
) {
    let first_line = flat_group(id, groups) * LINES;
#for stage in tile.stages
    #set radix, count, done = stage.radix, stage.butterflies, stage.done
    #set is_first, is_last = loop.first, loop.last and writes != "from_pairs"
    #set rounds = range((count * tile.lines + tile.invocations - 1) // tile.invocations)
    {
    #for round in rounds
        // Butterfly j of a line. Neighbouring invocations take what lies side by side in the buffer.
        let task{{ round }} = local + {{ round * tile.invocations }}u;
        #if tile.is_rows
        let line{{ round }} = task{{ round }} / {{ count }}u;
        let j{{ round }} = task{{ round }} % {{ count }}u;
        #else
        let line{{ round }} = local % LINES;
        let j{{ round }} = task{{ round }} / LINES;
        #endif
        let is_live{{ round }} = first_line + line{{ round }} < params.lines
            {%- if (round + 1) * tile.invocations > count * tile.lines %} && task{{ round }} < {{ count }}u * LINES{% endif %};
        var y{{ round }}: array<Complex, {{ radix }}>;
        if is_live{{ round }} {
        #if is_first
            let line = find_line(first_line + line{{ round }});
        #endif
            y{{ round }} = dft{{ radix }}(array(
            #for r in range(radix)
                #set point = "j%d + %du" % (round, r * count)
                #if is_first
                load(line, {{ point }}),
                #elif r == 0
                exchange[slot(line{{ round }}, {{ point }})],
                #else
                times(exchange[slot(line{{ round }}, {{ point }})], twiddles[{{ stage.twiddle_base + (r - 1) * done }}u + j{{ round }} % {{ done }}u]),
                #endif
            #endfor
            ));
        }
    #endfor
    #if not is_first and not is_last
        workgroupBarrier();
    #endif
    #for round in rounds
        if is_live{{ round }} {
            let start = j{{ round }} / {{ done }}u * {{ done * radix }}u + j{{ round }} % {{ done }}u;
        #if is_last
            let line = find_line(first_line + line{{ round }});
        #endif
        #for r in range(radix)
            #if is_last
            store(line, start + {{ r * done }}u, y{{ round }}[{{ r }}]);
            #else
            exchange[slot(line{{ round }}, start + {{ r * done }}u)] = y{{ round }}[{{ r }}];
            #endif
        #endfor
        }
    #endfor
    }
    #if not is_last
    workgroupBarrier();
    #endif
#endfor

#if writes == "from_pairs"
    // From Z, the spectrum of x[2j] + i x[2j + 1], to coefficients k and SIZE - k of x (doubled).
    const HALF = SIZE / 2u + 1u;
    for (var task = local; task < LINES * HALF; task += {{ tile.invocations }}u) {
        let row = task / HALF;
        let k = task % HALF;
        if first_line + row < params.lines {
            let line = find_line(first_line + row);
            let low = exchange[slot(row, k)];
            let high = conjugate(exchange[slot(row, (SIZE - k) % SIZE)]);
            let odd = times_minus_i(times(low - high, pair_turns[k]));
            store(line, k, low + high + odd);
            store(line, SIZE - k, conjugate(low + high - odd));
        }
    }
#endif
}
