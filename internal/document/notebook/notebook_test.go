package notebook

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/testing/servetest"
)

const saved = `{
 "cells": [
  {"cell_type": "markdown", "metadata": {"source": 1}, "source": "# Caf\u00e9"},
  {
   "cell_type": "code",
   "outputs": [
    {"output_type": "stream", "text": ["1\n"]},
    {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": ["<Figure>"]}},
    {"output_type": "error", "ename": "E", "evalue": "v", "traceback": ["\u001b[31mE\u001b[0m: v"]}
   ],
   "source": [
    "a = 1\n",
    "print(a)"
   ]
  }
 ],
 "nbformat": 4
}
`

func TestText(t *testing.T) {
	n, err := Parse("\ufeff" + saved)
	servetest.Must(t, err)
	servetest.Equal(t, n.Text(),
		"[Cell 1: markdown]\n# Café\n\n[Cell 2: code]\na = 1\nprint(a)\n[Output of cell 2]\n1\n[picture: <Figure>]\nE: v\n\n")
}

func TestOnlyTheChangedSourceIsWrittenAgain(t *testing.T) {
	n, err := Parse(saved)
	servetest.Must(t, err)
	n.Cells[1].Source = "a = 1\nb = \"<é>\"\nprint(a)"
	servetest.Equal(t, n.Content(), strings.Replace(saved, `    "print(a)"`, `    "b = \"<é>\"\n",`+"\n"+`    "print(a)"`, 1))
}

func FuzzSourceSurvivesSaving(f *testing.F) {
	f.Add(saved, "x\r\n\"\\")
	f.Fuzz(func(t *testing.T, content, source string) {
		n, err := Parse(content)
		if err != nil || len(n.Cells) == 0 || !utf8.ValidString(source) {
			return
		}
		servetest.Equal(t, n.Content(), content)
		last := len(n.Cells) - 1
		n.Cells[last].Source = source
		again, err := Parse(n.Content())
		servetest.Must(t, err)
		if n.Cells[last].end > 0 {
			servetest.Equal(t, again.Cells[last].Source, source)
		}
	})
}
