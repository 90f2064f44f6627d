"""A flow keeps its state in a dict, and a tool changes the prompt by returning a node."""

import desk
from pipecat.flows import FlowManager, NodeConfig
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
from pipecat.runner.utils import create_transport
from pipecat.services.cartesia.tts import CartesiaTTSService
from pipecat.services.deepgram.stt import DeepgramSTTService
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.workers.runner import WorkerRunner


async def note(flow_manager: FlowManager, name: str):
    """Notes the caller's name."""
    visit = desk.Visit(**flow_manager.state)
    noted = desk.note(visit, name)
    flow_manager.state.update(vars(visit))
    return noted, front(visit)


async def look(flow_manager: FlowManager, at: str):
    """Looks something up."""
    return desk.look(desk.Visit(**flow_manager.state), at), None


async def transfer_to_repairs(flow_manager: FlowManager):
    """Passes the caller on."""
    return None, NodeConfig(name="repairs", role_message=desk.REPAIRS, task_messages=[])


def front(visit: desk.Visit) -> NodeConfig:
    functions = [note, look, transfer_to_repairs]
    return NodeConfig(name="front", role_message=desk.instructions(visit), task_messages=[], functions=functions)


async def bot(arguments) -> None:
    transport = await create_transport(arguments, {})
    llm = OpenAILLMService(settings=OpenAILLMService.Settings(model="gpt-5.4"))
    pair = LLMContextAggregatorPair(LLMContext())
    ears, voice = DeepgramSTTService(api_key=""), CartesiaTTSService(api_key="")
    parts = [transport.input(), ears, pair.user(), llm, voice, transport.output(), pair.assistant()]
    worker = PipelineWorker(Pipeline(parts))
    flow = FlowManager(worker=worker, llm=llm, context_aggregator=pair)

    @transport.event_handler("on_client_connected")
    async def connected(_transport, _client) -> None:
        await flow.initialize(front(desk.Visit(**flow.state)) | {"respond_immediately": False})

    runner = WorkerRunner(handle_sigint=arguments.handle_sigint)
    await runner.add_workers(worker)
    await runner.run()
