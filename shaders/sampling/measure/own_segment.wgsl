    // The start of a counting kernel's `main`: the word and the segment of this invocation.
    let index = flat_index(invocation);
    if index >= params.words * params.count { return; }
    let word = params.first_word + index / params.count;
    let segment = index % params.count;
