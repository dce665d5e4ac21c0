package mask

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

const (
	stride      = 8
	sampleSize  = longSecret - stride + 1 // so that a long secret's first bytes hold a whole sample
	sampleBits  = 15
	goldenRatio = 0x9E3779B97F4A7C15 // spreads a word's bits when multiplied
)

// samples lets a search for long secrets read only every stride'th offset. By
// hash of the bytes there, bit n says that a secret may start n bytes earlier.
type samples [1 << sampleBits]uint8

// newResultIndex finds the long ones among secrets.
func newResultIndex(secrets []needle) *index {
	isShort := func(n needle) bool { return utf8.RuneCountInString(n.text) < longSecret }
	x := newIndex(slices.DeleteFunc(slices.Clone(secrets), isShort), true)
	x.samples = new(samples)
	for _, n := range x.needles {
		var chars [][]string
		for _, char := range []rune(n.text[:min(len(n.text), longSecret*utf8.UTFMax)])[:longSecret] {
			chars = append(chars, spellings(char))
		}
		x.samples.add(0, 0, chars)
	}
	return x
}

// add enters the samples of every way to go on with chars, after size bytes that end in sample.
func (s *samples) add(size int, sample uint64, chars [][]string) {
	for _, spelling := range chars[0] {
		size, sample := size, sample
		for _, b := range []byte(spelling[:min(len(spelling), longSecret-size)]) {
			if size, sample = size+1, sample>>8|uint64(b)<<(8*(sampleSize-1)); size >= sampleSize {
				s[hashSample(sample)] |= 1 << (size - sampleSize)
			}
		}
		if size < longSecret {
			s.add(size, sample, chars[1:])
		}
	}
}

// hashSample takes the low sampleSize bytes of word: the others overflow.
func hashSample(word uint64) uint64 {
	const multiplier = goldenRatio << (64 - 8*sampleSize) & (1<<64 - 1)
	return word * multiplier >> (64 - sampleBits)
}

// at reads only the five bytes of a sample, so it can come nearer to the end than skip.
func (s *samples) at(text string, at int) uint8 {
	return s[hashSample(uint64(binary.LittleEndian.Uint32([]byte(text[at:at+4])))|uint64(text[at+sampleSize-1])<<32)]
}

// next skips the offsets from at on at which no secret can start.
func (s *samples) next(text string, at int) int {
	for ; at+longSecret <= len(text); at += stride {
		if at += s.skip(text[at+stride-1:]); at+longSecret > len(text) {
			break
		}
		for earlier := s.at(text, at+stride-1); earlier != 0; earlier &^= 1 << (bits.Len8(earlier) - 1) {
			start := at + stride - bits.Len8(earlier)
			if start+longSecret <= len(text) && s.at(text, start)&1 != 0 && s.at(text, start+stride-1)>>(stride-1) != 0 {
				return start
			}
		}
	}
	return len(text)
}

// skip is the loop that most of a message goes through. It returns a multiple of stride.
func (s *samples) skip(text string) (at int) {
	sample := func(from string) uint8 { return s[hashSample(binary.LittleEndian.Uint64([]byte(from[:8])))] }
	for ; at+4*stride <= len(text); at += 4 * stride {
		if four := text[at : at+4*stride]; sample(four)|sample(four[stride:])|sample(four[2*stride:])|sample(four[3*stride:]) != 0 {
			break
		}
	}
	for at+stride <= len(text) && sample(text[at:]) == 0 {
		at += stride
	}
	return at
}
