"""WebShop (Yao et al., 2022), offline."""
