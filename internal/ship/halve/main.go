// Halve rewrites the weights of models in half precision, as the images carry them.
package main

import (
	"log"
	"os"

	"github.com/mcps/mcps/internal/search/bert"
)

func main() {
	for _, path := range os.Args[1:] {
		if err := bert.Halve(path, path+".half"); err != nil {
			log.Fatal(err)
		}
		if err := os.Rename(path+".half", path); err != nil {
			log.Fatal(err)
		}
	}
}
