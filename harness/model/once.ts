/** Computes the answer for each key only the first time that it is asked for. */
export function once<T>(compute: (key: string) => T): (key: string) => T {
  const answers = new Map<string, T>();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined || answers.has(key)) return known as T;
    const answer = compute(key);
    answers.set(key, answer);
    return answer;
  };
}

/** Computes a value when it is first asked for. */
export function lazily<T>(compute: () => T): () => T {
  const answer = once(compute);
  return () => answer("");
}
