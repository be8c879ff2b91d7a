# Two machines with four GPUs each, which see the same output folder. On each of them, with N as 0 or 1:
#   accelerate launch --config_file examples/accelerate/machines.yaml --machine_rank N \
#     --main_process_ip ADDRESS_OF_MACHINE_0 -m modeling_spare ...
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 8
main_process_port: 29500
rdzv_backend: static
same_network: true
