import { exchange, modelRoute } from './client';
import type { Products, ProductsRequest, Sum, SumRequest } from './types';

/** The matrix products at or around a node. Nothing is downloaded unless the request is confirmed. */
export function listProducts(
  model: string,
  node: string,
  request: ProductsRequest,
  signal?: AbortSignal,
): Promise<Products> {
  return exchange(`${modelRoute(model)}/products?${new URLSearchParams({ node })}`, request, signal);
}

export function takeApart(model: string, request: SumRequest, signal?: AbortSignal): Promise<Sum> {
  return exchange(`${modelRoute(model)}/products/sum`, request, signal);
}
