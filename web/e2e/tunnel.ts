import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Forwards a port of its own to another on loopback, as `ssh -L` does. */
export class Tunnel {
  /** The bytes that have come from the far end. */
  received = 0;
  private isUp = true;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((near) => this.forward(near));

  constructor(private readonly farPort: number) {}

  /** Returns the near port. */
  async listen(): Promise<number> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  drop(): void {
    this.isUp = false;
    for (const socket of this.sockets) {
      socket.destroy();
    }
  }

  restore(): void {
    this.isUp = true;
  }

  close(): void {
    this.drop();
    this.server.close();
  }

  private forward(near: Socket): void {
    if (!this.isUp) {
      near.destroy();
      return;
    }
    const far = connect(this.farPort, '127.0.0.1');
    far.on('data', (data) => {
      this.received += data.length;
    });
    this.join(near, far);
    this.join(far, near);
  }

  private join(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from.setNoDelay().pipe(to);
    from.on('error', () => to.destroy());
    from.on('close', () => this.sockets.delete(from));
  }
}
