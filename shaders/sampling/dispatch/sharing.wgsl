// Where slots are few and links many, a workgroup's SIZE invocations fall into `sharers` parts, which share each
// slot's links. The rule then gives applied_fields, with_links and renew, the parts of its update.
#if sharers > 1
var<workgroup> partial_fields: array<array<f32, SIZE>, {{ together * planes }}>;
#endif

// All invocations call this, with work or without. A barrier must stand between two calls.
fn share_update(has_work: bool, local: u32, word: u32, unit: u32, step: u32, key: vec2u) {
#if sharers > 1
    const PART = SIZE / {{ sharers }}u;
    var fields = Spins();
    if has_work {
        if local < PART { fields = applied_fields(word, unit); }
        fields = with_links(fields, word, unit, local / PART);
    }
#for k in range(together * planes)
    partial_fields[{{ k }}][local] = fields[{{ k // planes }}][{{ k % planes }}];
#endfor
    workgroupBarrier();
    if !has_work || local >= PART { return; }
    for (var other = PART; other < SIZE; other += PART) {
#for k in range(together * planes)
        fields[{{ k // planes }}][{{ k % planes }}] += partial_fields[{{ k }}][local + other];
#endfor
    }
    renew(word, unit, load_spins(word, unit), fields, step, key);
#else
    if has_work { update(word, unit, step, key); }
#endif
}
