"""Three training steps of a small transformer in PyTorch, of which the last is marked for a profiler."""
import torch
from torch import nn

layer = nn.TransformerEncoderLayer(768, 12, 3072, dropout=0.0, batch_first=True)
model = nn.TransformerEncoder(layer, 2).to("cuda", torch.bfloat16)
optimizer = torch.optim.AdamW(model.parameters(), fused=True)
batch = torch.randn(16, 512, 768, device="cuda", dtype=torch.bfloat16)

for step in range(3):
    if step == 2:
        torch.cuda.profiler.start()
    optimizer.zero_grad()
    loss = model(batch).square().mean()
    loss.backward()
    optimizer.step()
    print(f"step {step}: loss {loss.item():.3f}")
torch.cuda.profiler.stop()
