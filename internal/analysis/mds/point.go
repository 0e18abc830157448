package mds

import "math"

const dimensions = 3

// Point is x, y and z.
type Point [dimensions]float64

func (p Point) plus(q Point, times float64) Point {
	return Point{p[0] + times*q[0], p[1] + times*q[1], p[2] + times*q[2]}
}

func (p Point) minus(q Point) Point { return Point{p[0] - q[0], p[1] - q[1], p[2] - q[2]} }

func (p Point) length() float64 { return math.Sqrt(p[0]*p[0] + p[1]*p[1] + p[2]*p[2]) }

func centre(points []Point) {
	var middle Point
	for _, point := range points {
		middle = middle.plus(point, 1/float64(len(points)))
	}
	for i, point := range points {
		points[i] = point.minus(middle)
	}
}
