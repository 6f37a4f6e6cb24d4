"""What the applications that write in transactions all do."""

import anyio

from kafkasim_actors.clients.producer.client import ProducerClient
from kafkasim_actors.clients.producer.transactions import TransactionManager
from kafkasim_actors.events import TransactionFailed
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.errors import Error


async def initialize(process: Process, transactions: TransactionManager) -> None:
    await transactions.initialize()
    if transactions.error == Error.INVALID_TRANSACTION_TIMEOUT.name:
        process.give_up("failed: its transaction.timeout.ms is above transaction.max.timeout.ms")
    await _exit_if_fatal(process, transactions)


async def finish(
    process: Process, client: ProducerClient, transactions: TransactionManager, commit: bool
) -> bool:
    """End the open transaction, and say whether it committed."""
    await client.flush()
    if commit:
        await transactions.end(commit=True)
        if not transactions.error:
            return True
    if transactions.error and not transactions.fatal:
        process.emit(TransactionFailed(transactions.error))
    await transactions.end(commit=False)
    await _exit_if_fatal(process, transactions)
    return False


async def exit_when_overdue(process: Process, max_block_ms: int) -> None:
    """An application that has been told to stop does not repeat a call that times out."""
    await process.stopping()
    await anyio.sleep(max_block_ms / 1000)
    process.exit("closed after max.block.ms, with its work unfinished")


async def _exit_if_fatal(process: Process, transactions: TransactionManager) -> None:
    """Kafka's producer is of no more use after such an error."""
    if transactions.fatal:
        process.fenced = process.alive and not process.gave_up
        process.exit(f"failed: its transactional producer got {transactions.error}")
        await anyio.sleep_forever()
