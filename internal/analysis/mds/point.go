package mds

import "math"

const dimensions = 3

// Point is a struct, since the compiler keeps no array in registers.
type Point struct{ X, Y, Z float64 }

func (p Point) plus(q Point, times float64) Point {
	return Point{p.X + times*q.X, p.Y + times*q.Y, p.Z + times*q.Z}
}

func (p Point) minus(q Point) Point { return Point{p.X - q.X, p.Y - q.Y, p.Z - q.Z} }

func (p Point) length() float64 { return math.Sqrt(p.X*p.X + p.Y*p.Y + p.Z*p.Z) }

func centre(points []Point) {
	var middle Point
	for _, point := range points {
		middle = middle.plus(point, 1/float64(len(points)))
	}
	for i, point := range points {
		points[i] = point.minus(middle)
	}
}
