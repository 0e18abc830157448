package text

import "strconv"

// Spans writes ascending numbers as "0–3", "5".
func Spans(numbers []int) (words []string) {
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		word := strconv.Itoa(numbers[first])
		if last > first {
			word += "–" + strconv.Itoa(numbers[last])
		}
		words, first = append(words, word), last+1
	}
	return words
}
