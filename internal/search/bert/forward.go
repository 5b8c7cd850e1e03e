package bert

import (
	"math"
	"slices"
)

// rowsInCache is how many rows of weights are applied to all the tokens before the next are read.
const rowsInCache = 64

// Activations hold some features of every token, in blocks of 16 tokens.
type activations struct {
	rows     []row
	features int
}

func (a *activations) resize(blocks, features int) {
	a.rows = slices.Grow(a.rows[:0], blocks*features)[:blocks*features]
	a.features = features
}

func (a *activations) block(i int) []row { return a.rows[i*a.features : (i+1)*a.features] }

// A pass is one text's way through the network. Its buffers are used again for the next text.
type pass struct {
	*Network
	tokens, blocks                                  int
	state, queries, keys, values, mixed, wide, next activations
	attention                                       activations // of one block of queries to each key
}

// run returns a pass whose state is the output for the tokens. The second text of a pair starts at second.
func (n *Network) run(tokens []int32, second int) *pass {
	p, ok := n.passes.Get().(*pass)
	if !ok {
		p = &pass{Network: n}
	}
	p.tokens = len(tokens)
	p.blocks = (len(tokens) + lanes - 1) / lanes
	p.lookUp(tokens, second)
	for _, l := range n.layers {
		p.linear(&p.queries, l.query, &p.state)
		p.linear(&p.keys, l.key, &p.state)
		p.linear(&p.values, l.value, &p.state)
		p.attend()
		p.linear(&p.next, l.attended, &p.mixed)
		p.addAndNormalise(l.attendedNorm)

		p.linear(&p.wide, l.inner, &p.state)
		for i := range p.wide.rows {
			values := &p.wide.rows[i]
			for lane := range values {
				values[lane] = n.gelu.at(values[lane])
			}
		}
		p.linear(&p.next, l.output, &p.wide)
		p.addAndNormalise(l.outputNorm)
	}
	return p
}

func (p *pass) lookUp(tokens []int32, second int) {
	p.state.resize(p.blocks, p.Width)
	p.next.resize(p.blocks, p.Width)
	clear(p.state.rows)
	clear(p.next.rows)
	for i, token := range tokens {
		word := p.words.row(int(token), p.Width)
		position := p.positions[i*p.Width:]
		segment := p.segments
		if i >= second {
			segment = p.segments[p.Width:]
		}
		block := p.next.block(i / lanes)
		for feature := range block {
			block[feature][i%lanes] = word[feature] + position[feature] + segment[feature]
		}
	}
	p.addAndNormalise(p.inputNorm)
}

func (p *pass) linear(out *activations, l affine, in *activations) {
	out.resize(p.blocks, len(l.bias))
	for first := 0; first < out.features; first += rowsInCache {
		end := min(first+rowsInCache, out.features)
		var biases [rowsInCache]row
		for i, bias := range l.bias[first:end] {
			for lane := range lanes {
				biases[i][lane] = bias
			}
		}
		for b := range p.blocks {
			part := out.block(b)[first:end]
			copy(part, biases[:])
			p.multiply(part, matrix{l.weight[first*in.features:], in.features, 1}, in.block(b))
		}
	}
}

// attend gives each token, head by head, a mix of the values of the tokens whose keys fit its query.
func (p *pass) attend() {
	size := p.Width / p.Heads
	p.mixed.resize(p.blocks, p.Width)
	p.attention.resize(p.blocks, lanes)
	clear(p.mixed.rows)
	for first := 0; first < p.Width; first += size {
		head := func(a *activations, block int) []row { return a.block(block)[first : first+size] }
		for asking := range p.blocks {
			clear(p.attention.rows)
			for b := range p.blocks {
				p.multiply(p.attention.block(b), matrix{numbers(head(&p.keys, b)), 1, lanes}, head(&p.queries, asking))
			}
			p.softmax(p.attention.rows[:p.tokens], float32(1/math.Sqrt(float64(size))))
			clear(p.attention.rows[p.tokens:]) // the lanes that fill up the last block are no tokens
			for b := range p.blocks {
				p.multiply(head(&p.mixed, asking), matrix{numbers(head(&p.values, b)), lanes, 1}, p.attention.block(b))
			}
		}
	}
}

func (p *pass) softmax(scores []row, scale float32) {
	for lane := range lanes {
		highest := scores[0][lane]
		for i := range scores {
			if score := scores[i][lane]; score > highest {
				highest = score
			}
		}
		var sum float32
		for i := range scores {
			weight := p.exp.at((scores[i][lane] - highest) * scale)
			scores[i][lane] = weight
			sum += weight
		}
		share := 1 / sum
		for i := range scores {
			scores[i][lane] *= share
		}
	}
}

// addAndNormalise adds next to the state, and applies a layer normalisation to each token.
func (p *pass) addAndNormalise(norm affine) {
	for b := range p.blocks {
		state, next := p.state.block(b), p.next.block(b)
		for lane := range lanes {
			var sum, squares float32
			for i := range state {
				x := state[i][lane] + next[i][lane]
				state[i][lane] = x
				sum += x
				squares += x * x
			}
			mean := sum / float32(len(state))
			variance := max(0, squares/float32(len(state))-mean*mean)
			scale := float32(1 / math.Sqrt(float64(variance+p.Epsilon)))
			for i := range state {
				state[i][lane] = (state[i][lane]-mean)*scale*norm.weight[i] + norm.bias[i]
			}
		}
	}
}
