// Where a pass finds its points and leaves its results. Data is [outer][position][inner].
// A pass of SIZE points is one Stockham step of a transform of SIZE * params.parts points, and each of its
// lines is one (outer, part, inner). The forms `reads` and `writes` are described in gpu/fft/passes.py.

struct Params {
    lines: u32,
    inner: u32,
    parts: u32,
    done: u32,  // the product of the sizes of the transform's earlier passes
    length: u32,  // of the transform, before any padding
    read_length: u32,
    write_length: u32,
    read_base: u32,
    write_base: u32,
}
// Componentwise factors that conjugate and normalise.
struct Scales { read: Complex, write: Complex }

var<uniform> params: Params;
var<uniform> scales: Scales;
var<storage, read> points: array<{{ "Real" if reads == "real" else "Complex" }}>;
var<storage, read_write> results: array<{{ "Real" if writes == "real" else "Complex" }}>;
#for name in tables
var<storage, read> {{ name }}: array<Complex>;
#endfor

// Constants where they can be, so that addresses fold.
#set inner = "1u" if tile.is_rows else "params.inner"
#set parts = "params.parts" if is_split else "1u"
#set done = "params.done" if "turns" in tables else "1u"

struct Line { read_start: u32, write_start: u32, part: u32 }

fn find_line(index: u32) -> Line {
    let row = index / {{ inner }};
    let column = index - row * {{ inner }};
    let outer = row / {{ parts }};
    return Line(
        params.read_base + outer * params.read_length * {{ inner }} + column,
        params.write_base + outer * params.write_length * {{ inner }} + column,
        row - outer * {{ parts }},
    );
}

fn read_point(line: Line, position: u32) -> Complex {
    let point = points[line.read_start + position * {{ inner }}];
    return {{ "Complex(point, 0.0)" if reads == "real" else "point * scales.read" }};
}

fn load(line: Line, point: u32) -> Complex {
    let position = line.part + point * {{ parts }};
#if "chirp" in tables
    if position >= params.length { return Complex(); }
#endif
#if reads == "hermitian"
    var value = read_point(line, min(position, params.length - position));
    value = select(value, conjugate(value), 2u * position > params.length);
#elif reads == "to_pairs"
    // The spectrum of x[2j] + i x[2j + 1]. The first and last coefficients count as real.
    let keep = Complex(1.0, select(Real(1.0), Real(0.0), position == 0u));
    let low = read_point(line, position) * keep;
    let high = conjugate(read_point(line, params.length - position)) * keep;
    var value = low + high - times_minus_i(times(low - high, pair_turns[position]));
#else
    var value = read_point(line, position);
#endif
#if "chirp" in tables
    value = times(value, chirp[position]);
#endif
#if "turns" in tables
    value = times(value, turns[point * (line.part % {{ done }}) * ({{ parts }} / {{ done }})]);
#endif
    return value;
}

fn store(line: Line, point: u32, result: Complex) {
    let within = line.part % {{ done }};
    let position = (line.part - within) * SIZE + within + point * {{ done }};
#if is_cut
    if position >= params.write_length { return; }
#endif
    let value = {{ "times(result, weights[position])" if "weights" in tables else "result" }} * scales.write;
    results[line.write_start + position * {{ inner }}] = {{ "value.x" if writes == "real" else "value" }};
}
